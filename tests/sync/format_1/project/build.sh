set -e
make docs
make all
