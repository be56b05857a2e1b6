use gateward_model::MemoryWorld as World;

use crate::table;

fn zsh_world() -> World {
    World::sample()
        .with_variable("SHELL", "/bin/zsh")
        .file("logs/1.log", "")
        .file("logs/2.log", "two\n")
        .aged("logs/1.log", 10 * 86_400)
}

#[test]
fn globs() {
    let world = zsh_world();
    snapshot!(table(
        &world,
        r#"
        rm *.txt(N)
        rm -f *.none(N)
        rm -f *.none(N) *.none(N.) README.md
        rm -r d*(/)
        rm *(.)
        rm -r *(D^/)
        rm -r (notes|README).*
        rm *.(txt|json)
        rm **/*.md(.)
        rm notes.txt(N)
        rm logs/*(m+7)
        rm logs/*(mh-1)
        rm logs/*(L0)
        rm logs/*(om[1])
        rm logs/*([-1])
        rm logs/<->.log
        rm -r drafts/*(:h)
        rm *(e:'REPLY=x':)
        rm -r ^(d*|node*|src|build|target|logs)
        rm *.*~*.md
        rm -f *~
        setopt extendedglob; rm [a-z]##.txt
        setopt globdots; rm *env
        setopt null_glob; for f in *.none; do rm -r drafts; done
        cp *.none *.txt docs; rm notes.txt
        noglob ls *(N); ls -d *(/) **/*(.om[1,3])
        "#
    ));
}

#[test]
fn parameters() {
    let world = zsh_world();
    snapshot!(table(
        &world,
        r#"
        a=(dist notes.txt); rm -r $a
        a=(dist notes.txt); rm -r "$a"
        a=(dist notes.txt); rm -r $a[2]
        a=(dist notes.txt); rm -r ${a[1]}
        a=(dist build notes.txt); rm -r "${a[@]:1}"
        a=(dist build notes.txt); rm -r $a[2,-1]
        a=(dist notes.txt); rm -r ${a:#dist}
        a=(dist drafts); a[1]=notes.txt; rm -r $a[1]
        a=(dist); a+=notes.txt; rm -r $a
        rm ${unset:-*.txt}
        a=(*.none(N)); rm -f $a
        a=(*.txt(N)); rm -f $a
        s='dist notes.txt'; rm -r $s
        s='dist notes.txt'; rm -r $=s
        s='dist notes.txt'; setopt shwordsplit; rm -r $s
        s=dist,notes.txt; rm -r ${(s:,:)s}
        p='*.txt'; rm $p
        p='*.txt'; rm $~p
        f=drafts/idea.md; rm -r $f:h
        f=dist/notes.txt; rm ${f:t}
        f=dist/notes.js; rm "${f:t:r}.txt"
        f=notes.js; rm ${f:s/js/txt/}
        f=drafts/idea.md; rm -r ${${f:A}:h}
        rm ${(f)"$(ls *.txt)"}
        rm $(echo dist/app.js notes.txt)
        n=f; f=notes.txt; rm ${(P)n}
        echo drafts | read d; rm -r $d
        print -l dist notes.txt | xargs rm -r
        echo ${(k)commands} ${#path} $+commands[git] ${(%):-%x}
        "#
    ));
}

#[test]
fn commands() {
    let world = zsh_world();
    snapshot!(table(
        &world,
        r#"
        for f (*.txt) rm $f
        for f (*.txt) { echo $f; rm $f }
        for f (*.txt); do rm $f; done
        for f in *.txt; rm $f
        for f in *.txt⏎do⏎rm $f⏎done
        for f (dist notes.txt) [[ -f $f ]] && rm $f; rm -r build
        for a (dist) for b (app.js) rm $a/$b
        for k v (dist notes.txt) rm -r $v
        foreach f (*.txt)⏎rm $f⏎end
        repeat 2 rm -f notes.txt
        if [[ -d dist ]] { rm notes.txt } else { rm README.md }
        if [[ -d none ]] { rm notes.txt } elif [[ -d dist ]] { rm README.md } else { rm package.json }
        if [[ -f notes.txt ]] rm notes.txt
        if [[ -f notes.txt ]] then rm notes.txt; fi
        while [[ -f notes.txt ]] { rm notes.txt }
        { ls } always { rm notes.txt }
        {rm notes.txt}
        () { rm $1 } notes.txt
        function tidy { rm $1 }; tidy notes.txt
        tidy() rm $1; tidy notes.txt
        case x in (y) ;; (x|z) rm notes.txt ;; esac
        echo hi >! notes.txt
        echo hi >>! notes.txt
        echo hi > new.txt > notes.txt
        rm notes.txt &!
        =rm notes.txt
        alias nuke='rm -r'⏎nuke drafts
        alias rm='echo rm'; rm notes.txt
        zmv '(*).md' '$1.txt'
        zmv -f '(*).md' '$1.txt'
        cd src; cd src docs; rm guide.md
        diff =(rm notes.txt) README.md
        echo $(for f (*.txt) rm $f)
        for f (*.md(N)) print -r -- $f:t
        echo 'for f (*.txt) rm $f'
        "#
    ));
}

#[test]
fn which_shell_reads_the_text() {
    let world = World::sample().file("tidy", "#!/usr/bin/env zsh\nrm ${0:A:h}/*.txt(N)\n");
    snapshot!(table(
        &world,
        r#"
        a=(dist notes.txt); rm -r $a
        zsh -c 'a=(dist notes.txt); rm -r $a'
        zsh -fc 'rm *.txt(N)'
        rm -r dr*(N)
        shopt -s extglob⏎rm -r dr*(N)
        ./tidy
        SHELL=/bin/zsh bash -c 'a=(dist notes.txt); rm -r $a'
        "#
    ));
}
