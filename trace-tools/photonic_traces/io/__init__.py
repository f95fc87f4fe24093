"""Internal: bytes, text and tables in and out of files, whatever format they hold."""
