"""The window itself: its menus, layout, files, recovery and handling of exceptions."""
