use std::fs::{self, OpenOptions};
use std::io::Write;
use std::thread;

use proptest::prelude::*;

use super::record::{Entry, Hook, Kind, Record, Report};
use super::*;
use crate::domain::Time;
use crate::platform::process::ProcessId;

fn drain(reader: &mut Reader, into: &mut Vec<String>) {
    while reader.read(|line| into.push(String::from_utf8_lossy(line).into_owned())).unwrap() {}
}

fn rotate(reader: &mut Reader, into: &mut Vec<String>) -> bool {
    let Some(retired) = reader.rotate().unwrap() else { return false };
    drain(reader, into);
    reader.finish(retired).unwrap();
    true
}

#[test]
fn parallel_writers_lose_nothing_across_rotations() {
    let dir = tempfile::tempdir().unwrap();
    let mut reader = Reader::new(dir.path().into(), Position::default()).rotating_at(200);
    let mut read = Vec::new();
    thread::scope(|scope| {
        let dir = dir.path();
        let write = move |writer| {
            (0..250).for_each(|n| append(dir, format!("{writer} {n}").as_bytes()).unwrap())
        };
        let writers: Vec<_> = (0..8).map(|writer| scope.spawn(move || write(writer))).collect();
        while writers.iter().any(|writer| !writer.is_finished()) || reader.wants_rotation() {
            drain(&mut reader, &mut read);
            if reader.wants_rotation() {
                rotate(&mut reader, &mut read);
            }
        }
    });
    drain(&mut reader, &mut read);
    for writer in 0..8 {
        let own = read.iter().filter_map(|line| line.strip_prefix(&format!("{writer} ")));
        assert!(own.map(|n| n.parse::<u32>().unwrap()).eq(0..250), "writer {writer}");
    }
}

#[test]
fn a_torn_record_spoils_only_itself() {
    let dir = tempfile::tempdir().unwrap();
    append(dir.path(), b"before").unwrap();
    let mut file = OpenOptions::new().append(true).open(dir.path().join(CURRENT)).unwrap();
    file.write_all(b"\nto").unwrap();
    let mut reader = Reader::new(dir.path().into(), Position::default());
    let mut read = Vec::new();
    drain(&mut reader, &mut read);
    assert_eq!(read, ["before"]);
    append(dir.path(), b"after").unwrap();
    drain(&mut reader, &mut read);
    assert_eq!(read, ["before", "to", "after"]);
}

#[test]
fn a_long_record_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    append(dir.path(), b"kept").unwrap();
    assert!(append(dir.path(), &vec![b'x'; MAX_RECORD_BYTES + 1]).is_err());
    assert_eq!(fs::read(dir.path().join(CURRENT)).unwrap(), b"\nkept\n");
}

#[test]
fn a_full_journal_keeps_the_newest_record_of_each_kind_for_each_live_session() {
    let dir = tempfile::tempdir().unwrap();
    append(dir.path(), b"kept").unwrap();
    let path = dir.path().join(CURRENT);
    OpenOptions::new().write(true).open(&path).unwrap().set_len(MAX_JOURNAL_BYTES + 1).unwrap();
    let live = ProcessId::of(std::process::id()).unwrap();
    let ended = ProcessId { started: live.started + 1, ..live };
    let write = |second, ProcessId { pid, started }, thread: &str, kind| {
        let report = Report { kind, thread: Some(thread.into()), ..Report::default() };
        let hook = Hook { agent: "script".into(), pid, started, pane: None, report };
        let at = Time::from_timestamp(second, 0).unwrap();
        append(dir.path(), &Record::new(at, Entry::Hook(Box::new(hook))).encode().unwrap())
            .unwrap();
    };
    write(1, ended, "a", Kind::Working);
    write(2, live, "a", Kind::Working);
    write(3, live, "b", Kind::Working);
    write(4, live, "a", Kind::Finished);
    write(5, live, "a", Kind::Working);
    assert_eq!(fs::metadata(&path).unwrap().len(), MAX_JOURNAL_BYTES + 1);
    assert_eq!(refusal(dir.path()), None);

    let mut reader = Reader::new(dir.path().into(), Position::default());
    let mut read = Vec::new();
    drain(&mut reader, &mut read);
    write(6, live, "b", Kind::Failed);
    let retired = reader.rotate().unwrap().unwrap();
    write(7, live, "b", Kind::Working);
    drain(&mut reader, &mut read);
    reader.finish(retired).unwrap();
    drain(&mut reader, &mut read);
    let records = read.iter().filter_map(|line| Record::decode(line.as_bytes()));
    assert_eq!(Vec::from_iter(records.map(|record| record.at.timestamp())), [3, 4, 5, 6, 7]);
    assert_eq!((read[0].as_str(), fs::read_dir(&dir).unwrap().count()), ("kept", 1));
}

#[derive(Clone, Debug)]
enum Step {
    Append,
    Read,
    Save,
    Rotate,
    CrashInRotation,
    Crash,
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn crashes_neither_lose_nor_repeat_a_record(steps in prop::collection::vec(prop::sample::select(
        vec![Step::Append, Step::Append, Step::Read, Step::Save, Step::Rotate, Step::CrashInRotation, Step::Crash]
    ), 0..40)) {
        let dir = tempfile::tempdir().unwrap();
        let open = |position| Reader::new(dir.path().into(), position).rotating_at(u64::MAX);
        let mut saved = (Position::default(), Vec::new());
        let mut reader = open(saved.0);
        let mut read = Vec::new();
        let mut written = Vec::new();
        for step in steps {
            match step {
                Step::Append => {
                    written.push(written.len().to_string());
                    append(dir.path(), written.last().unwrap().as_bytes()).unwrap();
                }
                Step::Read => drain(&mut reader, &mut read),
                Step::Save => saved = (reader.position(), read.clone()),
                Step::Rotate => if rotate(&mut reader, &mut read) {
                    saved = (reader.position(), read.clone());
                },
                Step::CrashInRotation | Step::Crash => {
                    if matches!(step, Step::CrashInRotation) {
                        drop(reader.rotate().unwrap());
                    }
                    (reader, read) = (open(saved.0), saved.1.clone());
                }
            }
        }
        while reader.wants_rotation() {
            rotate(&mut reader, &mut read);
        }
        drain(&mut reader, &mut read);
        prop_assert_eq!(read, written);
    }
}
