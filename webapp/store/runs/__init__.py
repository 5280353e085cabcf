"""A project's runs: their queue, and the steps of one."""
