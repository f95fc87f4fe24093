"""One run: its inputs, its plan, and the simulator that carries it out."""
