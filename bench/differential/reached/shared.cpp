int exported_table[] = {1, 291};
static const int kOwnTable[] = {2, 301, 4, 6};

int in_shared(int x) { return x + 311; }
int by_shared_table(int x) { return kOwnTable[x & 3] + exported_table[x & 1]; }
