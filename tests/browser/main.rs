//! The report in headless Chromium: `cargo test --test browser -- --ignored`.

#[allow(dead_code, reason = "shared with the command line's tests")]
#[path = "../cli/scene.rs"]
mod scene;

use std::os::unix::fs::MetadataExt;

use scene::Scene;
use serde_json::Value;

/// The report runs no script, so a page around it does the measuring.
const FRAME: &str = r#"<iframe src="report.html" style="width:WIDTHpx;height:900px" onload="
    const page = this.contentDocument, style = getComputedStyle(page.body);
    const light = color => color.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + Number(part), 0) / 765;
    document.querySelector('output').textContent = JSON.stringify({
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        background: light(style.backgroundColor),
        text: light(style.color),
        foreign: page.querySelectorAll('script, img, link, a').length,
        shown: page.querySelector('article pre').textContent.includes('<img src=x onerror='),
        bar: page.querySelector('.bars i').offsetHeight,
    })"></iframe><output></output>"#;

fn measure(scene: &Scene, width: u32, is_dark: bool) -> Value {
    scene.write("frame.html", FRAME.replace("WIDTH", &width.to_string()));
    let mut chromium = scene.command("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
    ]);
    chromium.args([
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]);
    chromium.arg(format!(
        "--user-data-dir={}",
        scene.home.join("profile").display()
    ));
    chromium.arg(format!(
        "--blink-settings=preferredColorScheme={}",
        u8::from(!is_dark)
    ));
    // Chromium refuses to start as root with its sandbox on.
    chromium.args((scene.home.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    let output = chromium
        .arg(format!("file://{}/frame.html", scene.project.display()))
        .output()
        .expect("chromium on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let measured = dom
        .rsplit("<output>")
        .next()
        .and_then(|rest| rest.split("</output>").next())
        .unwrap();
    serde_json::from_str(measured).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
#[ignore = "needs chromium"]
fn the_report_fits_follows_the_colour_scheme_and_shows_commands_as_text() {
    let scene = Scene::new();
    scene.expect(&format!(
        "allow ls\nask rm notes.txt '</pre><img src=x onerror=alert(1)>' {}",
        "x".repeat(200)
    ));
    assert!(
        scene
            .gateward(&["report", "-o", "report.html"], "")
            .status
            .success()
    );
    for (width, is_dark) in [(1200, false), (1200, true), (320, false)] {
        let page = measure(&scene, width, is_dark);
        let contrast = page["text"].as_f64().unwrap() - page["background"].as_f64().unwrap();
        assert!(
            if is_dark {
                contrast > 0.6
            } else {
                contrast < -0.6
            },
            "{page}"
        );
        assert!(
            page["overflow"] == 0 && page["foreign"] == 0 && page["shown"] == true,
            "{page}"
        );
        assert!(page["bar"].as_u64() > Some(50), "{page}");
    }
}
