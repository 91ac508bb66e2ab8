title: Bugs
