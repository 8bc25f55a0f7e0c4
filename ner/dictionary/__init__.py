"""Lists of known names: building them, matching them, and the canonical name of a mention."""
