//! Source files as people save them, and as programs generate them.

use crate::support::Project;

#[test]
fn every_way_of_saving_a_file_gives_the_same_result() {
    let text = "console.log(`é\n`.length, 'λ', new Error().stack.match(/:(\\d+):\\d+/)[1]);\n";
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}//\n{text}").encode_utf16().flat_map(to_bytes).collect();
    let files: [Vec<u8>; 6] = [
        format!("\u{feff}//\n{text}").into(),
        format!("//\n{text}").replace('\n', "\r\n").into(),
        format!("#!/usr/bin/env thermos\n{text}").into(),
        [b"// caf\xe9\n", text.as_bytes()].concat(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in files {
        let (project, name) = (Project::new(&[]), "my café/a b.js");
        project.write(name, bytes);
        ["cold", "warm", "hot"].into_iter().for_each(|load| _ = project.run(&[name]).printed("2 λ 3\n").loaded(load));
        project.compile(&[name, "-o", "image.thc"]).succeeded();
        project.run(&["image.thc"]).printed("2 λ 3\n");
    }
}

#[test]
fn nesting_past_the_limits_is_an_error_that_can_be_caught() {
    let code = "const nest = (open, close) => open.repeat(2e6) + close.repeat(2e6);
        const attempts = [() => eval(nest('(', ')')), () => RegExp(nest('(', ')')), () => 'x'.repeat(2 ** 29)];
        attempts.push(() => JSON.stringify(JSON.parse(nest('[', ']'))));
        for (const attempt of attempts) try { attempt(); } catch (error) { console.log(error.name); }";
    Project::new(&[]).run(&["-e", code]).printed("SyntaxError\nSyntaxError\nRangeError\nRangeError\n");
}
