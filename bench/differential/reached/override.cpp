int tuning(int x) { return x + 281; }
