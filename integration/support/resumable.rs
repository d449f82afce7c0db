//! A `claude` that runs in a real pane, keeps a transcript, and can be resumed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::sandbox::{HOOK, Sandbox};
use super::tmux::Tmux;
use super::wait;

/// It takes a new conversation's id from `ID`. Each line that is typed at it is one of its commands.
const SCRIPT: &str = r#"
id=$ID
[ "$1" = --resume ] && id=$2
home=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
mkdir -p "$home/projects/p"
hook() {
    python3 -Sc 'import json, os, sys; print(json.dumps(dict(zip(["hook_event_name", "reason", "session_id", "transcript_path"], sys.argv[1:]), cwd=os.getcwd(), tool_name="Bash")))' \
        "$1" "$2" "$id" "$home/projects/p/$id.jsonl" | CLAUDE_PID=$$ "$hook"
}
trap 'hook SessionEnd other; exit' HUP TERM
echo "$id $home $*" >> "$HOME/launches"
cat "$home/projects/p/$id.jsonl" 2>/dev/null
hook SessionStart
while read -r command words; do
    case $command in
        say) hook UserPromptSubmit; echo "earlier: $words" >> "$home/projects/p/$id.jsonl"; hook Stop ;;
        title) printf '{"type":"ai-title","aiTitle":"%s"}\n' "$words" >> "$home/projects/p/$id.jsonl" ;;
        clear) hook SessionEnd clear; id=$words; hook SessionStart ;;
        exit) hook SessionEnd prompt_input_exit; exit ;;
        *) hook "$command" ;;
    esac
done
hook SessionEnd other
"#;

impl Sandbox {
    pub fn resumable_claude(&self) -> PathBuf {
        self.resumable_claude_with(HOOK.as_ref())
    }

    pub fn resumable_claude_with(&self, hook: &Path) -> PathBuf {
        self.stand_in("claude", &format!("hook='{}'{SCRIPT}", hook.display()))
    }

    /// The live session of this conversation, or null.
    pub fn conversation(&self, id: &str) -> Value {
        let status = self.status();
        let mut sessions = status["sessions"].as_array().unwrap().iter();
        sessions.find(|session| session["session_id"] == id).cloned().unwrap_or_default()
    }

    /// The ids that `restore` would bring back, in its order.
    pub fn offered(&self) -> Vec<String> {
        ids(&self.json(&["restore", "--dry-run", "--json"]))
    }

    /// Waits until a power cut would not lose these words of a stored file.
    #[track_caller]
    pub fn await_saved(&self, file: &str, text: &str, count: usize) {
        let saved = || self.read(self.state(file)).matches(text).count() >= count;
        wait::until(&format!("{count} of {text} in {file}"), saved);
    }
}

pub fn ids(report: &Value) -> Vec<String> {
    let sessions = report["sessions"].as_array().unwrap().iter();
    sessions.map(|session| session["session_id"].as_str().unwrap().into()).collect()
}

impl Tmux<'_> {
    /// Runs a command that makes a pane with a shell in `folder`, which is made too.
    pub fn shell(&self, sandbox: &Sandbox, command: &[&str], folder: &str) -> String {
        let folder = sandbox.home.join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        let folder = folder.to_str().unwrap().replace('#', "##");
        self.run(&[command, &["-dP", "-F#{pane_id}", "-c", &folder, "bash", "--norc"]].concat())
    }

    pub fn enter(&self, pane: &str, line: &str) {
        self.run(&["send-keys", "-t", pane, &format!("{line}\r")]);
    }

    /// Starts a conversation in the pane's shell, and waits for the reply to its first prompt.
    pub fn converse(&self, sandbox: &Sandbox, pane: &str, id: &str, command: &str) {
        self.enter(pane, &format!("ID={id} {command}"));
        wait::until_eq(|| sandbox.conversation(id)["state"].clone(), "idle");
        self.enter(pane, &format!("say words of {id}"));
        wait::until_eq(|| sandbox.conversation(id)["state"].clone(), "done");
    }

    #[track_caller]
    pub fn await_screen(&self, pane: &str, text: &str) {
        let screen = || self.run(&["capture-pane", "-pJ", "-S-", "-t", pane]);
        wait::until_eq(|| Some(screen()).filter(|screen| !screen.contains(text)), None);
    }

    /// Ends the server, and waits until its sessions have ended too.
    pub fn quit(&self, sandbox: &Sandbox) {
        self.run(&["kill-server"]);
        wait::until_eq(|| sandbox.status()["sessions"].as_array().unwrap().len(), 0);
        wait::until("the server to go", || {
            std::os::unix::net::UnixStream::connect(&self.socket).is_err()
        });
    }
}
