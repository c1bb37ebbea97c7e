"""Plain units by name: their one builder, their ranges, and rewrites that keep their meaning."""
