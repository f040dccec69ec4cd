"""`alight check`: tiny tasks with known answers, which tell which idea in an algorithm is broken."""
