"""The one builder of plain units."""
