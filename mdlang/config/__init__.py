"""Task files: their keys, defaults and templates."""
