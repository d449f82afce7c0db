//! A Windows notification as XML, for the notifier and for PowerShell alike.

use super::protocol::Post;

/// Windows refuses a toast with more.
const MAX_BUTTONS: usize = 5;

/// It is all ASCII, so that no code page can change it on its way.
pub fn xml(post: &Post) -> String {
    let [title, body] = [&post.title, &post.body].map(|text| escaped(text));
    let mut actions = String::new();
    for button in post.buttons.iter().take(MAX_BUTTONS) {
        let [label, key] = [&button.label, &button.key].map(|text| escaped(text));
        actions += &format!(r#"<action content="{label}" arguments="{key}"/>"#);
    }
    let audio = if post.sound.is_empty() { r#"<audio silent="true"/>"# } else { "" };
    format!(
        "<toast><visual><binding template=\"ToastGeneric\"><text>{title}</text><text>{body}</text>\
         </binding></visual><actions>{actions}</actions>{audio}</toast>"
    )
}

fn escaped(text: &str) -> String {
    let escaped = |character: char| match character {
        '<' | '>' | '&' | '"' | '\n' | '\t' => format!("&#{};", u32::from(character)),
        ' '..='~' => character.into(),
        // XML allows these in no form.
        ..' ' | '\u{fffe}' | '\u{ffff}' => String::new(),
        _ => format!("&#{};", u32::from(character)),
    };
    text.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::super::protocol::Button;
    use super::*;

    #[test]
    fn text_stays_text() {
        let post = Post {
            id: "a".into(),
            title: "</text>&\u{1b}".into(),
            body: "等\n$(x)'".into(),
            sound: String::new(),
            buttons: vec![Button { key: "answer-1".into(), label: "\"/>".into() }],
        };
        assert_eq!(
            xml(&post),
            "<toast><visual><binding template=\"ToastGeneric\"><text>&#60;/text&#62;&#38;</text>\
             <text>&#31561;&#10;$(x)'</text></binding></visual><actions>\
             <action content=\"&#34;/&#62;\" arguments=\"answer-1\"/></actions>\
             <audio silent=\"true\"/></toast>"
        );
    }
}
