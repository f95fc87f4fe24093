"""Internal: a module for each format of users' files. `registry` lists those of traces."""
