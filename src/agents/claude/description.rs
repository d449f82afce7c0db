//! What a transcript says of its session's title, branch and usage limit.

use std::path::Path;

use serde::Deserialize;

use crate::agents::loose::{Lenient, Text};
use crate::domain::{Description, Time};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    r#type: Text,
    is_sidechain: Lenient<bool>,
    ai_title: Text,
    custom_title: Text,
    cwd: Text,
    git_branch: Text,
    api_error_params: Lenient<ErrorParams>,
}

#[derive(Deserialize)]
struct ErrorParams {
    rate_limit_info: Limit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Limit {
    resets_at: i64,
}

pub fn update(description: &mut Description, lines: &str, project_dir: &Path) {
    let lines = lines.lines().filter_map(|line| serde_json::from_str::<Line>(line).ok());
    for line in lines.filter(|line| line.is_sidechain.0 != Some(true)) {
        match line.r#type.as_str() {
            "ai-title" => description.own_title = line.ai_title.name(),
            "custom-title" => description.given_title = line.custom_title.name(),
            "assistant" => {
                let seconds = line.api_error_params.0.map(|it| it.rate_limit_info.resets_at);
                description.limited_until = seconds.and_then(|it| Time::from_timestamp(it, 0));
            }
            _ => {}
        }
        if line.git_branch.0.is_some() {
            // `HEAD` is written outside a repository, and on a detached commit.
            description.branch = line.git_branch.name().filter(|name| name != "HEAD");
            if line.cwd.path().is_none_or(|cwd| cwd == project_dir) {
                description.project_branch.clone_from(&description.branch);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(lines: &[&str]) -> Description {
        let mut description = Description::default();
        update(&mut description, &lines.join("\r\n"), Path::new("/shop"));
        description
    }

    #[test]
    fn the_users_title_outranks_a_later_one_of_the_agents() {
        let given = r#"{"type": "custom-title", "customTitle": "mine\u001b"}"#;
        let own = r#"{"type": "ai-title", "aiTitle": "Fix login"}"#;
        assert_eq!(read(&[own]).title().unwrap(), "Fix login");
        assert_eq!(read(&[given, own]).title().unwrap(), "mine");
    }

    #[test]
    fn only_the_projects_own_folder_gives_its_branch() {
        let found = read(&[
            r#"{"cwd": "/shop", "gitBranch": "main"}"#,
            r#"{"cwd": "/shop/vendor", "gitBranch": "dev"}"#,
            r#"{"cwd": "/shop", "gitBranch": "subagent", "isSidechain": true}"#,
        ]);
        assert_eq!([found.project_branch.unwrap(), found.branch.unwrap()], ["main", "dev"]);
        assert!(read(&[r#"{"gitBranch": "main"}"#, r#"{"gitBranch": "HEAD"}"#]).is_empty());
    }

    #[test]
    fn a_limit_lasts_until_the_next_reply() {
        let refusal =
            r#"{"type": "assistant", "apiErrorParams": {"rate_limit_info": {"resetsAt": 9}}}"#;
        assert_eq!(read(&[refusal]).limited_until, Time::from_timestamp(9, 0));
        assert_eq!(read(&[refusal, r#"{"type": "assistant"}"#]).limited_until, None);
    }
}
