function _headsup_start --on-event fish_preexec
    HEADSUP_PID=$fish_pid HEADSUP_COMMAND=$argv[1] headsup-hook --agent shell </dev/null
end
function _headsup_end --on-event fish_postexec
    set -l code $status
    HEADSUP_PID=$fish_pid HEADSUP_EXIT=$code headsup-hook --agent shell </dev/null
end
HEADSUP_PID=$fish_pid headsup-hook --agent shell </dev/null
