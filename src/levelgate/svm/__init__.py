"""Support vector machines and their repeated hold-out evaluation."""
