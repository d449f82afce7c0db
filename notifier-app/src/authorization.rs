//! What macOS's answer to a request for permission means.

const CURE: &str = "System Settings > Notifications";

/// Why nothing can be posted. With an `error` the cause may be the app's signature, not the user.
pub fn refusal(is_granted: bool, error: Option<String>) -> Option<String> {
    (!is_granted).then(|| match error {
        Some(error) => format!(
            "macOS refused notifications: {error}; allow headsup in {CURE}, \
             or run `headsup install` if it is not listed there"
        ),
        None => format!("notifications are off for headsup in {CURE}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_carries_the_systems_own_reason() {
        let error = || Some("Not allowed (UNErrorDomain 1)".to_owned());
        assert!(refusal(false, error()).unwrap().contains(": Not allowed (UNErrorDomain 1); "));
        assert!(refusal(false, None).unwrap().starts_with("notifications are off"));
        assert_eq!(refusal(true, error()), None);
    }
}
