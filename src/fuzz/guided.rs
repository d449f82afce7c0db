//! Runs one target under libFuzzer, which ends the process when it is done.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_int};
use std::path::PathBuf;
use std::{env, fs, ptr};

use super::{TOKENS, VALUES};

type Check = dyn FnMut(&[u8]);
type Callback = unsafe extern "C" fn(*const u8, usize) -> c_int;

unsafe extern "C" {
    /// libFuzzer's entry for a program that has a `main` of its own, as a test has.
    fn LLVMFuzzerRunDriver(
        count: *mut c_int,
        words: *mut *const *const c_char,
        run: Callback,
    ) -> c_int;
    /// Defined by `fuzz_target!`.
    fn LLVMFuzzerTestOneInput(data: *const u8, length: usize) -> c_int;
}

thread_local! {
    static CHECK: Cell<Option<*mut Check>> = const { Cell::new(None) };
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // SAFETY: `run` lends its `check` for as long as libFuzzer calls this, one call at a time.
    unsafe { (*CHECK.get().unwrap())(input) }
});

pub fn run(samples: &[&[u8]], check: &mut dyn FnMut(&[u8])) {
    let variable = |name| env::var(name).expect("run this through integration/fuzz.sh");
    let folder = PathBuf::from(variable("HEADSUP_FUZZ_FOLDER"));
    fs::create_dir_all(folder.join("corpus")).unwrap();
    for (index, sample) in samples.iter().enumerate() {
        fs::write(folder.join(format!("corpus/sample-{index}")), sample).unwrap();
    }
    let hex = |word: &str| word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    let words = TOKENS.iter().chain(VALUES).filter(|word| !word.is_empty());
    let dictionary: String = words.map(|word| format!("\"{}\"\n", hex(word))).collect();
    fs::write(folder.join("dictionary"), dictionary).unwrap();

    let folder = folder.display();
    let options = [
        "fuzz".into(),
        format!("-max_total_time={}", variable("HEADSUP_FUZZ_SECONDS")),
        "-max_len=16384".into(),
        "-timeout=20".into(),
        format!("-dict={folder}/dictionary"),
        format!("-artifact_prefix={folder}/"),
        format!("{folder}/corpus"),
    ];
    let options = options.map(|option| CString::new(option).unwrap());
    let pointers: Vec<_> = options.iter().map(|it| it.as_ptr()).chain([ptr::null()]).collect();
    // SAFETY: `check` and the options outlive the call, after which neither is used.
    unsafe {
        CHECK.set(Some(std::mem::transmute::<&mut dyn FnMut(&[u8]), *mut Check>(check)));
        let mut count = options.len() as c_int;
        LLVMFuzzerRunDriver(&mut count, &mut pointers.as_ptr(), LLVMFuzzerTestOneInput);
    }
}
