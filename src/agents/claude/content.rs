//! Most of a reply's line is its content, which holds nothing that is counted. Searching for its
//! end is many times quicker than parsing it. Quotes in text are escaped, so no text can pass for a key.

use std::sync::LazyLock;

use memchr::memmem::Finder;

static START: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"content\":["));
static END: LazyLock<Finder> = LazyLock::new(|| Finder::new("],\"stop_reason\":"));
static MESSAGE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"message\":"));

/// Less than this is quicker to parse than to cut out.
const MIN_BYTES: usize = 100;

/// The line with an empty list of content, if its keys are in Claude Code's order.
/// A tool's input may have the same keys, but a cut there leaves brackets that do not match.
pub fn cut_from(line: &[u8]) -> Option<Vec<u8>> {
    let (head, rest) = line.split_at(START.find(line)? + START.needle().len());
    let (content, tail) = rest.split_at(END.find(rest)?);
    // A line that was torn can run on into the next, whose usage is not its own.
    (content.len() >= MIN_BYTES && MESSAGE.find(content).is_none()).then(|| [head, tail].concat())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn reply(id: &str, input: &Value) -> Value {
        let content = json!([{"type": "text", "text": "x".repeat(MIN_BYTES)}, {"input": input}]);
        json!({"message": {"id": id, "content": content, "stop_reason": null, "usage": id}})
    }

    fn parsed_after_the_cut(line: &str) -> Option<Value> {
        serde_json::from_slice(&cut_from(line.as_bytes())?).ok()
    }

    fn any_input() -> impl Strategy<Value = Value> {
        let text = r#"(\],"stop_reason":|"content":\[|[\\"\]}])*"#.prop_map(Value::from);
        text.prop_recursive(4, 16, 3, |inner| {
            let fields = prop::collection::vec(("content|stop_reason|usage", inner.clone()), 0..4);
            let list = prop::collection::vec(inner, 0..3);
            prop_oneof![fields.prop_map(Value::from_iter), list.prop_map(Value::from)]
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cut_line_has_all_but_its_content_or_is_not_json(input in any_input()) {
            let mut line = reply("a", &input);
            let cut = parsed_after_the_cut(&line.to_string());
            line["message"]["content"] = json!([]);
            let has_the_keys = END.find(input.to_string().as_bytes()).is_some();
            prop_assert_eq!(cut, (!has_the_keys).then_some(line));
        }
    }

    #[test]
    fn a_torn_line_does_not_get_the_usage_of_the_next() {
        let [first, next] = ["a", "b"].map(|id| reply(id, &json!({})).to_string());
        for end in 1..first.len() {
            assert_eq!(parsed_after_the_cut(&format!("{}{next}", &first[..end])), None, "{end}");
        }
    }
}
