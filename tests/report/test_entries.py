from anchorkit.report.entries import partners
from anchorkit.report.trials import Trial


def test_a_words_partner_is_not_merely_the_commonest_word():
    lines = ["le chat dort", "le chat mange", "le chat boit", "le chien dort", "le rat boit"]
    made = ["the cat sleeps", "the cat eats", "the cat drinks", "the dog sleeps", "the rat drinks"]
    trial = Trial("fr", "en", [*lines, "not reached"], translations=made)
    assert partners(trial, ["chat", "le", "chien", "not"]) == ["cat", "the", "", ""]
