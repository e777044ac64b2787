"""Ways to watch and measure Surehand: the demo, the scoreboard and the campaign."""
