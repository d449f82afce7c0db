//! The status line with the `full` preset, against starting `true`.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::measure::{Report, Samples, time};
use crate::support::agent::{append_line, merged};
use crate::support::sandbox::{HEADSUP, Ran, Running, Sandbox};
use crate::support::spending::{STATUSLINE, minutes_ago, now, payload, reply};
use crate::support::wait;

const RUNS: u64 = 500;
/// Lets the machine go quiet, as it is between real renders.
const PAUSE: Duration = Duration::from_millis(4);

/// A session in a repository, with a daemon, a settings file and a `.claude.json` of 2 MB.
pub struct Case {
    _daemon: Running,
    pub sandbox: Sandbox,
    transcript: PathBuf,
    resets_at: i64,
}

impl Case {
    pub fn new(megabytes: usize, is_git_slow: bool) -> Self {
        let sandbox = Sandbox::new();
        Ran::from(sandbox.command("git").args(["init", "-b", "main", "api"]).output().unwrap())
            .success();
        sandbox.write("api/CLAUDE.md", "");
        if is_git_slow {
            let git = which::which("git").unwrap();
            sandbox.stand_in("git", &format!("sleep 3; exec '{}' \"$@\"", git.display()));
        }
        let login =
            json!({"filler": "x".repeat(2 << 20), "oauthAccount": {"emailAddress": "a@b.c"}});
        sandbox.write(".claude.json", login.to_string());
        sandbox.headsup(&["statusline", "configure", "--preset", "full"]);

        let turn = |n: usize| {
            let id = format!("call{n}");
            let mut call = reply(&id, &minutes_ago(1), 100);
            call["message"]["content"] = json!([{"type": "tool_use", "id": id, "name": "Read"}]);
            let result =
                json!({"type": "tool_result", "tool_use_id": id, "content": "x".repeat(9700)});
            [call, json!({"type": "user", "message": {"content": [result]}})]
        };
        let turns = 100 * megabytes;
        let transcript = sandbox.spend("s", &(0..turns).flat_map(turn).collect::<Vec<_>>());
        let case = Self { _daemon: sandbox.daemon(), sandbox, transcript, resets_at: now() + 7200 };
        let input = serde_json::from_str(&case.sandbox.read(case.input(0))).unwrap();
        wait::until("every snapshot to be shown", || {
            let lines = case.sandbox.statusline(&input);
            [&format!("Read ×{turns}"), "main*", "1 CLAUDE.md", " out"]
                .iter()
                .all(|it| lines.contains(it))
        });
        case
    }

    pub fn input(&self, replies: u64) -> PathBuf {
        let mut input = merged(
            payload("s", replies, 57.0, self.resets_at),
            json!({
                "cwd": self.sandbox.home.join("api"), "transcript_path": self.transcript,
                "context_window": {"used_percentage": 38}, "effort": {"level": "high"},
                "prompt_cache": {"expires_at": self.resets_at},
                "cost": {
                    "total_api_duration_ms": replies, "total_cost_usd": 1.33,
                    "total_duration_ms": 90_000, "total_lines_added": 9,
                },
            }),
        );
        input["rate_limits"]["seven_day"] =
            json!({"used_percentage": 20, "resets_at": self.resets_at + 200_000});
        self.sandbox.write(self.sandbox.scratch("input"), input.to_string())
    }
}

/// Every installer writes a copy. Linux maps a file faster when it was written in one go than when
/// the linker wrote it page by page.
fn install_in(folder: &Path) -> PathBuf {
    let copy = |program: &str| {
        let installed = folder.join(Path::new(program).file_name().unwrap());
        fs::write(&installed, fs::read(program).unwrap()).unwrap();
        fs::set_permissions(&installed, fs::metadata(program).unwrap().permissions()).unwrap();
        installed
    };
    copy(HEADSUP);
    copy(STATUSLINE)
}

pub fn render(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    let program = install_in(folder.path());
    let cases = [
        ("1 MB transcript", Case::new(1, false)),
        ("50 MB transcript", Case::new(50, false)),
        ("git takes 3 s", Case::new(1, true)),
    ];
    let baseline = which::which("true").unwrap();
    // After a reply it also saves the new reading and wakes the daemon, and the survey asks git.
    for (when, has_reply, target) in [("on a timer", false, 1.3), ("after a reply", true, 1.5)] {
        let (mut floor, mut samples) = (Samples::default(), <[Samples; 3]>::default());
        for run in 1..=RUNS {
            for ((_, case), samples) in cases.iter().zip(&mut samples) {
                if has_reply {
                    append_line(&case.transcript, &json!({"type": "system"}));
                }
                let input = case.input(if has_reply { run } else { 0 });
                sleep(PAUSE);
                floor.add(time(&mut case.sandbox.command(&baseline), &input).1);
                sleep(PAUSE);
                samples.add(time(&mut case.sandbox.command(&program), &input).1);
            }
        }
        for ((name, _), samples) in cases.iter().zip(&samples) {
            report.ratio(
                &format!("Status line {when}, {name}"),
                samples,
                ("`true`", &floor),
                target,
            );
        }
    }
}
