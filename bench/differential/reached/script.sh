"$1" script 51
