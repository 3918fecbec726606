"""What the client and the server share. It imports neither, and no Django."""

VERSION = "0.1.0"
