"""`bayeslab mark --score`: a local page on which a person scores the written answers."""
