"""Requirements and skills."""
