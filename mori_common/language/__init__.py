"""How Mori reads text with no model: sentences, voices, cues and shell commands."""
