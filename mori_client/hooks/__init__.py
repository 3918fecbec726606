"""What runs inside an agent's hooks, and the drainer that sends what they capture."""
