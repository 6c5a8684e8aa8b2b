# Runs the script of a page's examples. PAGE is the page's name, REPOSITORY the
# checkout, MAKE_PATH the PATH for make, and WORK has the script and
# takes the outputs.
set -Eeo pipefail
trap '[[ $BASH_SOURCE != "$WORK/script" ]] || echo "$PAGE:$LINENO: this command failed" >&2' ERR

# exits STATUS COMMAND
exits() {
  local status=0
  eval "$2" || status=$?
  ((status == $1)) || { echo "the exit status is $status, not $1" >&2; return 1; }
}

# shows LINE COMMAND. The output tells whether it worked.
shows() { eval "$2" >"$WORK/$1.out" 2>&1 || true; }

make() { PATH=$MAKE_PATH command make --dry-run --directory "$REPOSITORY" "$@" >/dev/null; }

go() {
  local word
  for word; do
    word=${word/#github.com\/boardsmith-dev\/boardsmith/.}
    word=${word%@*}
    [[ $word != ./* || -e $REPOSITORY/${word%...} ]] || { echo "there is no package $word" >&2; return 1; }
  done
}

source "$WORK/script"
