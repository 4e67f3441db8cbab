# One explorer's pose, target and map changes, for its teammates on /<team_name>/exploration.
# At most 65,536 bytes. The first is the version of the format, which is private to the explorer.
uint8[] data
