//! Files that users have stored: those of earlier builds, and those that make no sense.

use std::fs;

use thermos_cache_format::{Directory, Image, ImageWriter, Profile, Section, hash};

use crate::support::{Project, WORK, WORK_PRINTS, repository};

const OFF: &[(&str, &str)] = &[("THERMOS_CACHE", "off")];
const GREETING: &str = "hello, reader: 4950\n";

fn stored(names: &[&str]) -> Project {
    let project = Project::new(&[]);
    names.iter().for_each(|name| project.write(name, fs::read(repository("tests/format-1").join(name)).unwrap()));
    project
}

#[test]
fn an_image_of_format_1_runs_from_its_sources_and_is_cached() {
    let project = stored(&["main.thc"]);
    for load in ["cold", "warm", "hot"] {
        project.run(&["main.thc", "reader"]).printed(GREETING).loaded(load).rejected(&["engine-changed"]);
    }
}

#[test]
fn a_profile_of_format_1_still_trains() {
    let project = stored(&["main.js", "sum.js", "main.profile"]);
    project.compile(&["main.js", "--profile", "main.profile"]).succeeded();
    let run = project.run(&["main.thc", "reader"]).printed(GREETING).loaded("hot");
    assert!(run.count("functions_mapped") >= 3 && run.count("deopts") == 0, "{}", run.report);
}

/// The image, written again with sound hashes after a change.
fn rewritten(project: &Project, describe: impl FnOnce(&mut Directory), change: impl Fn(Section, &mut Vec<u8>)) {
    let file = fs::File::open(project.path("main.thc")).unwrap();
    let image = Image::open(&file, 0..file.metadata().unwrap().len()).unwrap();
    let mut writer = ImageWriter::new(|directory| {
        let Directory { engine, cpu, is_trained, function_end, cell_count, column_count, .. } = image.directory;
        (directory.engine, directory.cpu, directory.is_trained) = (engine, cpu, is_trained);
        (directory.function_end, directory.cell_count, directory.column_count) =
            (function_end, cell_count, column_count);
        describe(directory);
    });
    for section in Section::ALL {
        let mut bytes = image.section(section).unwrap().to_vec();
        change(section, &mut bytes);
        writer.set(section, bytes);
    }
    project.write("changed.thc", writer.finish());
}

fn trained() -> Project {
    let project = Project::new(&[("main.js", WORK)]);
    project.compile(&["main.js", "--train"]).succeeded();
    project
}

#[test]
fn without_the_cpu_features_an_image_runs_from_bytecode() {
    let project = trained();
    rewritten(&project, |directory| directory.cpu = u32::MAX, |_, _| {});
    let run = project.run(&["--trace-cache", "changed.thc"]).succeeded().loaded("warm").rejected(&["cpu"]);
    assert!(run.stdout == WORK_PRINTS && run.count("modules_parsed") == 0 && run.stderr.contains("cpu"));
}

#[test]
fn without_executable_memory_an_image_runs_from_bytecode() {
    const REFUSE_EXEC_GAIN: libc::c_ulong = 1;
    let project = trained();
    let mut command = project.command(crate::support::THERMOS, &["--stress", "tier-up", "main.thc"]);
    let forbid = || {
        // SAFETY: it only restricts the process that is about to run the command.
        let status = unsafe { libc::prctl(libc::PR_SET_MDWE, REFUSE_EXEC_GAIN, 0usize, 0usize, 0usize) };
        if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
    };
    // SAFETY: `forbid` makes one system call, which is allowed after a fork.
    unsafe { std::os::unix::process::CommandExt::pre_exec(&mut command, forbid) };
    // Linux has had this setting since 6.3.
    if !crate::support::skip_without(command.output().is_ok(), "PR_SET_MDWE") {
        project.finish(&mut command).printed(WORK_PRINTS).loaded("warm").rejected(&["no-executable-memory"]);
    }
}

fn scramble(bytes: &mut [u8], random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        bytes[at] = [0, 1, 0xff, random.u8(..), bytes[at].wrapping_add(1)][random.usize(..5)];
    }
}

/// The envelope is read whoever wrote it, so it must be safe to read even when its hashes are right.
#[test]
fn a_senseless_envelope_is_an_error_at_worst() {
    let (project, mut codes) = (trained(), std::collections::BTreeSet::new());
    for seed in 0..150 {
        let victim = Section::ALL[seed as usize % 3];
        let change = |section, bytes: &mut Vec<u8>| {
            if section == victim {
                scramble(bytes, &mut fastrand::Rng::with_seed(seed));
            }
        };
        rewritten(&project, |directory| directory.engine = [0; 32], change);
        let run = project.run_with(OFF, &["changed.thc"]);
        assert!(matches!(run.code, Some(0 | 1)), "seed {seed}: {}", run.stderr);
        codes.insert(run.code);
    }
    assert_eq!(codes.len(), 2);
}

#[test]
fn a_senseless_profile_is_refused_or_changes_only_speed() {
    let (project, mut compiled) = (Project::new(&[("main.js", WORK)]), 0);
    project.run(&["--record-profile", "sound", "main.js"]).succeeded();
    let sound = project.read("sound");
    let (head, records) = (&sound[..12], zstd::decode_all(&sound[44..]).unwrap());
    for seed in 0..200 {
        let mut records = records.clone();
        scramble(&mut records, &mut fastrand::Rng::with_seed(seed));
        let frame = zstd::encode_all(&records[..], 1).unwrap();
        let bytes = [head, &hash(&frame), &frame].concat();
        if Profile::from_bytes(&bytes).is_ok() {
            project.write("changed", bytes);
            let build = project.compile(&["main.js", "--profile", "changed"]);
            let run = project.run(&["main.thc"]);
            assert!(build.code == Some(0) && run.stdout == WORK_PRINTS, "seed {seed}: {}{}", build.stderr, run.stderr);
            compiled += 1;
        }
    }
    assert!((50..200).contains(&compiled));
}
