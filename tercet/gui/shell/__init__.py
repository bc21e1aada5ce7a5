"""The main window, its menus, and the bar of pages."""
