AT_ONE = -1
