"""The subcommands of `stablenets`. Each imports what it needs only when it runs."""
