# The trace converter. It links nothing of ns-3.
