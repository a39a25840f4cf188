"""The messages of the plugin protocol. `make proto` writes the modules here from sdk/proto."""
