"""Finding how a robot is wired, with someone to move it by hand."""
