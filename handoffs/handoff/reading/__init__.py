"""What one prompt, reply or command says about the work. No model, no database."""
