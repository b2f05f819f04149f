int in_unlinked_object(int x) { return x + 271; }
