"""What the client and the server must agree on. It needs only the standard library."""
