# shellcheck shell=bash
_headsup_start() {
    HEADSUP_PID=$$ HEADSUP_COMMAND=$1 headsup-hook --agent shell </dev/null
}
_headsup_end() {
    HEADSUP_PID=$$ HEADSUP_EXIT=$1 headsup-hook --agent shell </dev/null
}

# bash 4.4 and later expand PS0 before each command, which displaces nothing of the user's.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    # The command that is about to run, or nothing if it was kept out of the history.
    _headsup_command() {
        local IFS=$' \t\n' newest line previous
        [[ -o history ]] || return 0
        read -r newest line <<<"$(HISTTIMEFORMAT='' builtin history 1)"
        # fc passes over the newest entry only if the present line has made it, and it is not the first.
        read -r previous _ <<<"$(builtin fc -l -1 2>/dev/null)"
        [[ -n ${_headsup_had_history-} ]] || previous=''
        # With no other rule at work, a line that made no entry repeats the newest.
        local rules=${HISTCONTROL-}
        rules=${rules//erasedups/}
        if [[ $newest != "$previous" || (${rules//:/} == ignoredups && -z ${HISTIGNORE-}) ]]; then
            printf %s "$line"
        fi
    }
    # Runs at each prompt, and passes the exit status on to the user's own prompt commands.
    _headsup_prompt() {
        local code=$? count='\#'
        # The command number stays the same after an empty line.
        count=${count@P}
        [[ ${_headsup_count-$count} == "$count" ]] || _headsup_end "$code"
        _headsup_count=$count
        [[ -z ${_headsup_had_history-} && -z $(builtin history 1) ]] || _headsup_had_history=1
        return "$code"
    }
    # shellcheck disable=SC2016
    [[ ${PS0-} == *_headsup_start* ]] || PS0+='$(_headsup_start "$(_headsup_command)")'

# Older ones, such as the bash of macOS, have only the DEBUG trap, which runs before every simple command.
else
    _headsup_debug() {
        [[ -n ${_headsup_at_prompt-} && -z ${COMP_LINE-} ]] || return 0
        local prompt=";${PROMPT_COMMAND//$'\n'/;};"
        [[ ${prompt// /} != *";${BASH_COMMAND// /};"* ]] || return 0
        _headsup_at_prompt='' _headsup_running=1
        _headsup_start "$BASH_COMMAND"
        return 0
    }
    _headsup_prompt() {
        local code=$?
        [[ -z ${_headsup_running-} ]] || _headsup_end "$code"
        _headsup_at_prompt='' _headsup_running=''
        return "$code"
    }
    # Given the output of `trap -p`, prints the user's trap and then ours. The argument keeps `$_`.
    _headsup_trap() {
        eval "set -- $1"
        # shellcheck disable=SC2016
        printf '%s\n_headsup_debug "$_"' "${3-}"
    }
    # The trap is set at the first prompt, since a sourced file cannot see the one that is there.
    # shellcheck disable=SC2016,SC2154
    [[ ${PROMPT_COMMAND-} == *_headsup_trap* ]] || PROMPT_COMMAND+='
[[ -n ${_headsup_trapped-} ]] || trap "$(_headsup_trap "$(trap -p DEBUG)")" DEBUG
_headsup_trapped=1 _headsup_at_prompt=1'
fi

# From 5.1, each element of this array gets the command's exit status, and an assignment replaces
# only the first. Before, whatever runs first gets it, and the user may have put something in front.
# shellcheck disable=SC2128,SC2178
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    [[ ${PROMPT_COMMAND[*]-} == *_headsup_prompt* ]] || PROMPT_COMMAND=("${PROMPT_COMMAND[@]-}" _headsup_prompt)
elif [[ ${PROMPT_COMMAND-} != _headsup_prompt* ]]; then
    PROMPT_COMMAND=_headsup_prompt${PROMPT_COMMAND:+$'\n'}${PROMPT_COMMAND:+${PROMPT_COMMAND//_headsup_prompt/:}}
fi

[[ ${_headsup_shell-} == "$$" ]] || HEADSUP_PID=$$ headsup-hook --agent shell </dev/null
_headsup_shell=$$
