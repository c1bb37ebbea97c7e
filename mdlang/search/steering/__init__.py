"""The search that a specification steers: `--until-proved`."""
