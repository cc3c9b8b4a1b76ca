"""Each op has a plain reference, a CPU version, a GPU version and one dispatch point."""
