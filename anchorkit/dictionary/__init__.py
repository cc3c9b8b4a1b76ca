"""Dictionary files, and the choice of one anchor for each word."""
