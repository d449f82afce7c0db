# shellcheck shell=bash
_headsup_start() {
    HEADSUP_PID=$$ HEADSUP_COMMAND=$1 headsup-hook --agent shell </dev/null
}
# Runs first at each prompt, and passes the exit status on to the user's own prompt commands.
_headsup_end() {
    local code=$? count='\#'
    # The command number stays the same after an empty line.
    count=${count@P}
    if [[ ${_headsup_count-$count} != "$count" ]]; then
        HEADSUP_PID=$$ HEADSUP_EXIT=$code headsup-hook --agent shell </dev/null
    fi
    _headsup_count=$count
    return "$code"
}
# PS0 is expanded before each command, and unlike a DEBUG trap displaces nothing of the user's.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)); then
    echo "headsup: shell-init needs bash 4.4 or later" >&2
elif [[ ${PS0-} != *_headsup_start* ]]; then
    # shellcheck disable=SC2016
    PS0+='$(_headsup_start "$(HISTTIMEFORMAT= builtin history 1 | { read -r _ line; echo "$line"; })")'
    PROMPT_COMMAND="_headsup_end${PROMPT_COMMAND:+; $PROMPT_COMMAND}"
    HEADSUP_PID=$$ headsup-hook --agent shell </dev/null
fi
