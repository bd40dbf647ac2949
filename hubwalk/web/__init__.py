"""The workbench and the report: what the library says, as web pages."""
