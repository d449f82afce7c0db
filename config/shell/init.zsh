_headsup_start() {
  _headsup_running=1
  HEADSUP_PID=$$ HEADSUP_COMMAND=$1 headsup-hook --agent shell </dev/null
}
_headsup_end() {
  local code=$?
  [[ -n ${_headsup_running-} ]] || return 0
  _headsup_running=
  HEADSUP_PID=$$ HEADSUP_EXIT=$code headsup-hook --agent shell </dev/null
}
autoload -Uz add-zsh-hook
add-zsh-hook preexec _headsup_start
add-zsh-hook precmd _headsup_end
HEADSUP_PID=$$ headsup-hook --agent shell </dev/null
