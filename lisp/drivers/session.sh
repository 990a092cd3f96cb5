# The loop of a shell session. lisp/gtools-babel-interpreter.el has the protocol.
# A block is left with `return`, which must never reach the loop. So this file reads itself to run one.
if [ -n "${gtools_runs-}" ]; then
  $gtools_survive . "$gtools_script" 7<&- 8>&-
  { gtools_status=$? gtools_runs=; set +eux; } 2>/dev/null
  return 0
fi

# It notes the first failure. Functions fail within as a matter of course, so there only an unknown command counts.
# After an interrupt, or under `set -e`, it leaves the block.
gtools_on_error='{ gtools_last=$?
  if [ -n "$gtools_runs" ] && [ "${BASH_SOURCE-}" != "$gtools_driver" ]; then
    if [ -z "$gtools_failure" ] && { [ -z "${FUNCNAME-}" ] || [ "$gtools_last" = 127 ]; }; then
      gtools_failure=$gtools_last gtools_command=${BASH_COMMAND-}
    fi
    case $- in *e*) gtools_leaves=yes; set +e ;; esac
    [ -z "$gtools_leaves" ] || { gtools_status=$gtools_last; return "$gtools_last"; }
  fi
} 2>/dev/null'

# A `return` leaves one function, whose caller may go on. So each further command of the block returns too.
gtools_on_command='[ "$BASH_SOURCE" = "$gtools_driver" ] || return 130'
gtools_on_interrupt='if [ -n "$gtools_runs" ]; then
  gtools_interrupted=yes gtools_leaves=yes
  [ -n "${BASH_VERSION-}" ] || exit 130
  set -T; trap "$gtools_on_command" DEBUG
  return 130
fi'
# zsh unwinds all that runs when this function fails, as far as the `always` in `gtools_run_in_zsh`.
gtools_run_in_zsh='TRAPINT() { [ -z "$gtools_runs" ] || { gtools_interrupted=yes; return 130; }; }
{ . "$gtools_driver"; } always { TRY_BLOCK_INTERRUPT=0; }'

gtools_driver=$0 gtools_runs= gtools_survive= gtools_detail=
[ -z "$BASH_VERSION" ] || { shopt -s expand_aliases; set -E; }
# A shell without this trap also ends at a syntax error, unless `command` catches that.
trap : ERR 2>/dev/null || gtools_survive=command gtools_detail=last
# zsh runs the trap once for a failure, and not again in each caller.
[ -z "$ZSH_VERSION" ] ||
  trap '{ [[ -z ${gtools_leaves-} || $ZSH_EVAL_CONTEXT != *file*file* ]] } 2>/dev/null || return $gtools_status' DEBUG

trap '' INT
echo done >&8
while IFS= read -r gtools_script <&7; do
  gtools_status=0 gtools_failure= gtools_leaves= gtools_interrupted=
  trap "$gtools_on_error" ERR 2>/dev/null
  trap "$gtools_on_interrupt" INT
  # A stray `break` or `continue` ends this loop, and not the one above.
  for gtools_runs in yes; do
    if [ -n "${ZSH_VERSION-}" ]; then eval "$gtools_run_in_zsh"; else . "$gtools_driver"; fi
  done
  gtools_runs=
  trap '' INT
  command pwd >|"$gtools_script.folder"
  set +eux
  if [ -n "$gtools_interrupted" ]; then
    [ -z "$BASH_VERSION" ] || { trap - DEBUG; set +T; }
    echo interrupted
  elif [ "$gtools_status" = 0 ] && [ -n "$gtools_failure" ]; then
    # Once a loop of builtins was interrupted, bash names a command of this file for every failure.
    case $gtools_command in '' | *gtools_*) ;; *) printf 'This failed: %s\n' "$gtools_command" >&2 ;; esac
    echo "status $gtools_failure passed"
  else echo "status $gtools_status $gtools_detail"
  fi >&8
done
