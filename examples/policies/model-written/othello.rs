use std::cell::RefCell;
const NODES: u64 = 2000000;

const ENDX: u64 = 4;
const CUT: i32 = 350;
const CUTD: i32 = 20;
const LMR: usize = 3;
const GAP: i32 = 11;
const WEIGHTS: &str = "akBZ6CXBsWBFBM+BJqS5PLgnbylemiQygsdcBotqmhgifeUkjGiTMlnenbkcpiEgmBtoimbogoptboGNiFsBooZoluoniWMh2TtmgmRMl3qxahhqBbBBw/KB/mEyIBURnVGCcT1SWVzHqLqrqSEehdFRPPtU11FKeDVdegmYfQdDe2dxkej2bZkCcXcMjhb5k6mHd4l3 wBw60Xgn04nB1CBBmtmlpcyuCkKrBbHBiYaihMnkzmjmtYBZmcnlnOiwrebkqXBBrdmaeBsttdgmUcBGfbpYoZskqrmiYgpMc5smnkvniq+xl4JCcC82y8SZv7BZTsLCzsjiadNYJadweLIclTViclTdZTalesHkHkQFXbQQi5ebhHcUhlkAjKixixdwkJh7hVf9i9jP DEBiB0bf4TOu1TZj0EhorsBSmrbuetYmYBdeYJeXrpXojkZiBBjelKeVUqZfljfuDBingbsLnpedkZXpEBewwsflSoaeddlXmBnCGZ/+B01nBnzkBB22UrKJpw/Ba3YogbQgqXQejYhfVgePjTZfujXBqOwgdjfmVPLBiBdadubtbKbzcEZacPeNjRbXZnZKddbGdidp I1DuPkmBBvBoDz6GNCMBXpUpOw/M/2aKfikqfkiqbvsxlCvf/vtejqBmHspr9eQrkcGdBme0GghQLpPBfSqHeWiieKmtkCCupWTkdkkghYRaQkbmoIWgcLjntMWhfNuiePXSmoXWilZelQVhdeZaYYaRa0cJk6ifkkjHcEhjdEgBhVfzkPgWhjbh 36r7FZU2kwNiB2xBtBsetOuU/B7doiySfouNhSqaZgqadkkhqUXT/QnxBiaTtCm2eva70oyIl0ghBlvCmroTgEimgBBgckSmldoxZmwiseXpcipNcbbjOBWThTihndGocfZDdZSWYYZldhXgSVTaXYPggVbch/eCdujYh4jYlZciiIhYb3mDe6gu uFZ/SkVSp7gM/IoT3BiquKPtpqunqMFgI3bxQOdIpcUQ2mVsbD+NCBuxXoTCJvaCjuCfFNyeYuvEtpFjODUgowhvwnjmlZbixnFcyheqtSkxWfYeFQDWdkBSifqiLBUlGYbTFjSYdceMNSnLXagVVfYJmhrVaXcqKRTgehgbdYdAdZhtelcVkuc/fxdDfxaplOdAiAf7 NTwFCqmrBIxNCYjzJ3tCSRmxznvvQokJrqYCsyukRcmOBjcebJeKyvYmjTLkFm4ssagzfEnkTcjwi0UUT4sdiIdnbkBfct1BQbpIdcMj/t5VUtpoWgolrYBcW7GhPXgSXUUXqDZlgjMobliehifboXXYklbufhcBbbRTVRLVcafPiajKcqd9dlh0dPi3gWigc5fPfIhE rj/Bjg4GhpU/HcC8djjvBeULWhJcPhlKVciYjYiZXanZVebhbYaVjiZdRVaZTeSgfWlTwZbDYgdYMZVnVgjkiZjVUUejNejehXk9idcJalIZWi9Stn5j4e/FVUhuDcz+TbXYfbfgh7gUhSicibgHd1cyevfWi0jbgVf9ane3 UgpmvmYwRaLQWXZ7DBr5tOUtUBQJoQBoFledhXcgZbdgjWraZgnkgphgukBVZiiZWPepnpIppcneBhRhBkofckOtpXJBQDlGWBSXz3GyhGrWUYCNf/PcsHOgadlZWZ8molTQOeePiMchhdhriaeQkFhhhIe/gQhDgUeQg7dS cCnriLgYkcNlgwkWbSulnUoZYUegDkhbeUSdeRZeggVaQcbdVgiZWDZZYXUKVcajhbWnnBnWgVTKBhISagohePehfajGOkgeeXHcctgXfiq3vgdVcp9rxY0afMyESv8gZUZWbSbbfle7hZg+hGezhXgOfxgVd+gqf6f2gagL VRGppCDWBgcf6LGsQiV0piCkCIdBfLmTCZormlaVeWYaTZifjYjlekmfaaNdQbGghYmolWkbSdLlXaWeXdsZgTQSxdVUVxfYTgnGfRfTlkESRthTesOC3hwYoZKQLjpSgTjnbVfSgSe+ejfWhMgYeZf8e0hYfch3eceeg0hL fihHfZhCi6nxZ4fpgAepgbYIisr5UIlngAfYkSgMcHh8ialVgOgCgigzeajEbhgqgpgTgSb6g8h1ezflf7gIfoTVjyjzgXhK";

const WIN: i32 = 400;
const INF: i32 = 1000000;
const CORN: u64 = 0x8100000000000081;
const NA: u64 = 0xfefefefefefefefe;
const NH: u64 = 0x7f7f7f7f7f7f7f7f;
const ABC: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PATS: [&[usize];7] = [&[0,1,2,3,4,5,6,7,9,14],&[0,1,2,8,9,10,16,17,18],&[0,1,2,3,4,8,9,10,11,12],&[0,9,18,27,36,45,54,63],&[8,9,10,11,12,13,14,15],&[16,17,18,19,20,21,22,23],&[24,25,26,27,28,29,30,31]];
// Each block is 8 hidden units on one pattern: 20 input rows, a bias row, and late and early output rows.
const BLOCKS: [usize;11] = [0,0,0,1,1,2,2,3,4,5,6];
const LIN: usize = 11*23;
type Row=[f32;8];
fn pc(x:u64)->i32{x.count_ones() as i32}
#[inline(always)]
fn rays(p:u64,m:u64,s:u32)->(u64,u64){
 let mut a=m&(p<<s); let mut b=m&(p>>s);
 a|=m&(a<<s); b|=m&(b>>s);
 let l=m&(m<<s); let r=l>>s;
 a|=l&(a<<(2*s)); a|=l&(a<<(2*s));
 b|=r&(b>>(2*s)); b|=r&(b>>(2*s)); (a,b)
}
fn moves(p:u64,o:u64)->u64{
 let h=o&NA&NH; let g=|m:u64,s:u32|{let (a,b)=rays(p,m,s); (a<<s)|(b>>s)};
 (g(h,1)|g(o,8)|g(h,7)|g(h,9))&!(p|o)
}
fn step(p:u64,o:u64,q:u8)->(u64,u64){
 let x=1u64<<q; let h=o&NA&NH;
 let g=|m:u64,s:u32|{let (a,b)=rays(x,m,s); (if (a<<s)&p!=0{a}else{0})|(if (b>>s)&p!=0{b}else{0})};
 let f=g(h,1)|g(o,8)|g(h,7)|g(h,9);
 (o^f,p|f|x)
}
fn near(x:u64)->u64{let s=((x<<1)&NA)|((x>>1)&NH); let h=x|s; s|(h<<8)|(h>>8)}
fn fin(p:u64,o:u64)->i32{let d=pc(p)-pc(o); if p==0{-7000}else if o==0{7000}else{d.signum()*WIN+100*d}}
fn odd(e:u64)->u64{let mut r=0; for q in [0x0f0f0f0fu64,0xf0f0f0f0,0x0f0f0f0f00000000,0xf0f0f0f000000000]{if pc(e&q)&1==1{r|=q}} r}
fn phase(p:u64,o:u64)->f32{((pc(!(p|o))-8) as f32/38.0).clamp(0.0,1.0)}
#[inline(always)]
fn feats(p:u64,o:u64,a:u64,b:u64)->[f32;24]{
 let e=!(p|o); let adj=near(e&CORN); let x=adj&0x0042000000004200; let f=near(e); let od=odd(e);
 let np=near(p)&e; let no=near(o)&e; let g=|x:u64|pc(x) as f32; let d=|m:u64|(pc(a&m)-pc(b&m)) as f32;
 let sa=g(a&!x).sqrt(); let sb=g(b&!x).sqrt();
 [1.0,(pc(e)&1) as f32*2.0-1.0,2.0*(sa-sb),sa+sb-5.0,0.5*d(!0),g(a&CORN),g(b&CORN),d(x),d(adj&!x),0.5*d(0x3c0081818181003c),0.5*d(0x00003c3c3c3c0000),
 0.3*(g(p&f)-g(o&f)),0.3*(g(no)-g(np)),g(a&!b&!f),g(b&!a&!f),g(a&b&!f),0.5*g(a&!b&od),0.5*g(b&!a&od),(a&od&!x!=0) as i32 as f32,
 (a&!adj==0) as i32 as f32,(b&!adj==0) as i32 as f32,2.0*(g(a&!adj).sqrt()-g(b&!adj).sqrt()),0.3*g(a&b),(a&CORN!=0) as i32 as f32]
}
fn images(t:usize)->Vec<Vec<usize>>{
 let mut r=vec![];
 for s in 0..8{let v:Vec<usize>=PATS[t].iter().map(|&q|(if s&4!=0{q%8*8+q/8}else{q})^(s&1)*7^(s>>1&1)*56).collect(); if !r.contains(&v){r.push(v)}}
 r
}
fn stored()->Vec<Row>{
 let mut w=vec![[0f32;8];LIN+6];
 if WEIGHTS.is_empty(){w[LIN][2]=1.0; w[LIN+3][2]=1.0; return w}
 let mut it=WEIGHTS.bytes().filter(|c|!c.is_ascii_whitespace()).map(|c|ABC.iter().position(|&x|x==c).unwrap() as f32);
 for r in 0..LIN+6{for j in 0..8{
  if r>=LIN||r%23>20{w[r][j]=(it.next().unwrap()*64.0+it.next().unwrap()-2048.0)/128.0}
  else if r%23==20||r%23<2*PATS[BLOCKS[r/23]].len(){w[r][j]=(it.next().unwrap()-32.0)/16.0}
 }}
 assert!(it.next().is_none()); w
}
#[derive(Clone,Copy,Default)]
struct Entry{p:u64,o:u64,v:i32,d:i8,kind:u8,m:u8}
struct Search{tt:Vec<Entry>,n:u64,limit:u64,hist:[i32;64],tab:Vec<[i16;2]>,off:[usize;30],rows:Vec<[u64;8]>,lin:[Row;6]}
impl Search{
 fn new(w:&[Row],bits:u32)->Search{
  let mut s=Search{tt:vec![Entry::default();1<<bits],n:0,limit:u64::MAX,hist:[0;64],tab:vec![],off:[0;30],rows:vec![[0;8];2048],lin:std::array::from_fn(|i|w[LIN+i])};
  let mut k=0;
  for t in 0..7{
   let im=images(t); let n=PATS[t].len(); let size=3usize.pow(n as u32); let mut raw=vec![[0f32;2];size];
   for b in 0..11{if BLOCKS[b]==t{
    let w=&w[b*23..]; let mut h=vec![w[20]];
    for c in 0..n{let l=h.len(); for z in 0..2{for i in 0..l{let mut x=h[i]; for j in 0..8{x[j]+=w[2*c+z][j]} h.push(x)}}}
    for i in 0..size{for j in 0..8{let x=h[i][j]; if x>0.0{raw[i][0]+=x*w[21][j]; raw[i][1]+=x*w[22][j]}}}
   }}
   let mask=|v:&Vec<usize>|v.iter().fold(0u64,|a,&q|a|1<<q); let mut seen=vec![]; let mut sum=vec![[0f32;2];size];
   for v in &im{
    if mask(v)==mask(&im[0]){
     let mut ix=vec![0usize];
     for q in &im[0]{let u=3usize.pow(v.iter().position(|x|x==q).unwrap() as u32); let l=ix.len(); for z in 1..3{for i in 0..l{ix.push(ix[i]+z*u)}}}
     for i in 0..size{for z in 0..2{sum[i][z]+=raw[ix[i]][z]}}
    }
    if seen.contains(&mask(v)){continue} seen.push(mask(v));
    for (c,&q) in v.iter().enumerate(){for x in 0..256{if x>>(q%8)&1==1{s.rows[q/8*256+x][k/4]+=3u64.pow(c as u32)<<(k%4*16)}}}
    s.off[k]=s.tab.len(); k+=1;
   }
   s.tab.extend(sum.iter().map(|x|[(x[0]*50.0) as i16,(x[1]*50.0) as i16]));
  }
  assert_eq!(k,30); s
 }
 // In hundredths of a disc.
 fn eval(&self,p:u64,o:u64)->i32{
  let a=moves(p,o); let b=moves(o,p); if a==0{return if b==0{fin(p,o)}else{-self.eval(o,p)}}
  let mut ix=[0u64;8]; let rows=&self.rows[..2048];
  for r in 0..8{let x=&rows[r*256+(p>>(8*r)&255) as usize]; let y=&rows[r*256+(o>>(8*r)&255) as usize]; for j in 0..8{ix[j]+=x[j]+2*y[j]}}
  let (mut u,mut v)=(0i32,0i32);
  for k in 0..30{let t=self.tab[self.off[k]+(ix[k/4]>>(k%4*16)&65535) as usize]; u+=t[0] as i32; v+=t[1] as i32}
  let f=feats(p,o,a,b); let (mut x,mut y)=(0.0,0.0);
  for i in 0..24{x+=f[i]*self.lin[i/8][i%8]; y+=f[i]*self.lin[3+i/8][i%8]}
  let t=phase(p,o);
  (((u as f32+100.0*x)*(1.0-t)+(v as f32+100.0*y)*t) as i32).clamp(-6900,6900)
 }
 fn end(&mut self,p:u64,o:u64,mut a:i32,b:i32)->i32{
  self.n+=1; let e=!(p|o); if e==0{return fin(p,o)}
  if e&(e-1)==0{
   let q=e.trailing_zeros() as u8; let (x,y)=step(p,o,q); if x!=o{return fin(y,x)}
   let (x,y)=step(o,p,q); return if x!=p{fin(x,y)}else{fin(p,o)}
  }
  let m=moves(p,o);
  if m==0{return if moves(o,p)==0{fin(p,o)}else{-self.end(o,p,-b,-a)}}
  let od=odd(e); let mut best=-INF;
  for mut k in [m&od,m&!od]{while k!=0{
   let (x,y)=step(p,o,k.trailing_zeros() as u8); k&=k-1;
   best=best.max(-self.end(x,y,-b,-a)); if best>=b{return best} a=a.max(best);
  }}
  best
 }
 // A depth equal to the empties is a selective solve, and a greater one is exact.
 fn go(&mut self,p:u64,o:u64,mut d:i32,mut a:i32,b:i32)->i32{
  let e=pc(!(p|o)); let exact=d>=e;
  if exact&&e<=5{return self.end(p,o,a,b)}
  if exact&&e<11{d=e+1}
  self.n+=1;
  if d<=0{return self.eval(p,o)}
  if self.n>self.limit{return 0}
  let mut m=moves(p,o);
  if m==0{return if moves(o,p)==0{fin(p,o)}else{-self.go(o,p,d,-b,-a)}}
  let h=((p.wrapping_mul(0x9e3779b97f4a7c15).rotate_left(31)^o^o>>29).wrapping_mul(0xc2b2ae3d27d4eb4f)>>42) as usize&(self.tt.len()-1);
  let t=self.tt[h]; let mut bm=64;
  if t.p==p&&t.o==o{bm=t.m; if t.d as i32>=d&&(t.kind==0||(t.kind==1&&t.v>=b)||(t.kind==2&&t.v<=a)){return t.v}}
  if d>=2&&d<=e&&b==a+1{
   let s=self.eval(p,o); let g=if exact{2*CUT+200}else{CUT+CUTD*d+if e<26{150}else{0}};
   let r=if exact{e/8*2-2+(e&1)}else if d<=5{d&1|(d/4*2*(1-(d&1)))}else{d/4*2+(d&1)};
   if r==0{let g=g*3/2; if s>=b+g{return b} if s<=a-g{return a}}else{
    if s>=b&&self.go(p,o,r,a+g,b+g)>=b+g{return b}
    if s<=a&&self.go(p,o,r,a-g,b-g)<=a-g{return a}
   }
  }
  let mut list=[(0i32,0u8);36]; let mut n=0; let a0=a; let mut best=-INF;
  if bm<64{list[0]=(0,bm); n=1; m^=1<<bm}
  for i in 0..pc(m) as usize+n{
   if i==n{
    while m!=0{
     let q=m.trailing_zeros() as u8; m&=m-1;
     let k=if d>=2{let (x,y)=step(p,o,q); self.n+=1;
      if exact&&e<10{let r=moves(x,y); 2*(pc(r)+pc(r&CORN))-pc(y&CORN)}else{self.eval(x,y)+if exact{150*pc(moves(x,y))}else{0}}
     }else if (CORN>>q)&1==1{-INF}else{-self.hist[q as usize]};
     list[n]=(k,q); n+=1;
    }
    list[i..n].sort_unstable_by_key(|x|x.0);
   }
   let q=list[i].1; let (x,y)=step(p,o,q); let mut v;
   if i==0{v=-self.go(x,y,d-1,-b,-a)}else{
    v=if !exact&&d>=4&&i>=LMR{-self.go(x,y,d-3,-a-1,-a)}else{INF};
    if v>a{v=-self.go(x,y,d-1,-a-1,-a); if v>a&&v<b&&d>1{v=-self.go(x,y,d-1,-b,-a)}}
   }
   if self.n>self.limit{return 0}
   if v>best{best=v; if v>a||bm==64{bm=q} a=a.max(v); if a>=b{self.hist[q as usize]+=1; break}}
  }
  if !(t.p==p&&t.o==o&&t.d as i32>d){self.tt[h]=Entry{p,o,v:best,d:d as i8,kind:if best>=b{1}else if best<=a0{2}else{0},m:bm}}
  best
 }
 // Moves the best move to the front.
 fn root(&mut self,p:u64,o:u64,l:&mut [u8],d:i32,mut a:i32,b:i32)->i32{
  for i in 0..l.len(){
   let (x,y)=step(p,o,l[i]);
   let mut v=if i==0{INF}else{-self.go(x,y,d-1,-a-1,-a)};
   if v>a&&(i==0||(v<b&&d>1)){v=-self.go(x,y,d-1,-b,-a)}
   if self.n>self.limit{break}
   if v>a{a=v; l[..=i].rotate_right(1); if a>=b{break}}
  }
  a
 }
}
fn squares(m:u64)->Vec<u8>{(0..64u8).filter(|q|(m>>q)&1==1).collect()}
thread_local!{static ENGINE:RefCell<Search>=RefCell::new(Search::new(&stored(),19));}
fn choose(p:u64,o:u64)->u8{
 let mut l=squares(moves(p,o));
 assert!(!l.is_empty(),"no legal move");
 if l.len()==1{return l[0]}
 ENGINE.with_borrow_mut(|s|{
  let e=pc(!(p|o)); s.n=0; s.limit=if e>50{NODES/2}else{NODES}; s.hist=[0;64];
  for d in 1..=(e-GAP).max(6).min(e){s.root(p,o,&mut l,d,-INF,INF); if s.n>s.limit*3/4{break}}
  if e<=26{
   s.n=0; s.limit=NODES*ENDX;
   if e<=14{s.root(p,o,&mut l,e+1,-INF,INF);}else{for d in [e,e+1]{if d==e||e<=22{s.root(p,o,&mut l,d,-1,1);}}}
  }
 });
 l[0]
}
// Other board sizes: plain alpha-beta.
fn flips(g:&[i32],n:i32,q:usize,me:i32)->Vec<usize>{
 let mut f=vec![]; if g[q]!=0{return f}
 for (a,b) in [(0,1),(1,0),(0,-1),(-1,0),(1,1),(1,-1),(-1,1),(-1,-1)]{
  let k=f.len(); let (mut r,mut c)=(q as i32/n,q as i32%n);
  loop{r+=a; c+=b; let v=if r<0||c<0||r>=n||c>=n{0}else{g[(r*n+c) as usize]};
   if v==-me{f.push((r*n+c) as usize)}else{if v==0{f.truncate(k)} break}}
 }
 f
}
fn plain(g:&[i32],n:i32,me:i32,d:i32,mut a:i32,b:i32,passed:bool)->(i32,Option<usize>){
 if d==0{
  let mut v=0;
  for q in 0..g.len(){if g[q]==0{v+=(!flips(g,n,q,me).is_empty()) as i32-(!flips(g,n,q,-me).is_empty()) as i32}}
  for (r,x) in [(0,1),(n-1,n-2)]{for (c,y) in [(0,1),(n-1,n-2)]{let k=g[(r*n+c) as usize]; v+=me*if k!=0{12*k}else{-4*g[(x*n+y) as usize]}}}
  return (v,None)
 }
 let mut best=(-INF,None);
 for q in 0..g.len(){let f=flips(g,n,q,me); if f.is_empty(){continue}
  let mut h=g.to_vec(); h[q]=me; for i in f{h[i]=me}
  let v=-plain(&h,n,-me,d-1,-b,-a,false).0; if v>best.0{best=(v,Some(q))} a=a.max(v); if a>=b{break}
 }
 if best.1.is_none(){best.0=if passed{(g.iter().sum::<i32>()*me).signum()*WIN}else{-plain(g,n,-me,d,-b,-a,true).0}}
 best
}
pub fn policy(board:&str)->String{
 let who=&board[board.rfind("You are Player").unwrap()..];
 let me=if who.lines().next().unwrap().contains("(B)"){1}else{-1};
 let mut g:Vec<i32>=vec![]; let mut n=0usize;
 for line in board[board.rfind("Game Board:").unwrap()..].lines().filter(|l|l.contains('|')){
  n+=1; for c in line.chars(){match c{'B'=>g.push(me),'W'=>g.push(-me),'.'=>g.push(0),_=>{}}}
 }
 assert_eq!(g.len(),n*n);
 let q=if n==8{
  let (mut p,mut o)=(0u64,0u64); for i in 0..64{if g[i]==1{p|=1<<i}else if g[i]==-1{o|=1<<i}}
  choose(p,o) as usize
 }else{let e=g.iter().filter(|&&x|x==0).count(); plain(&g,n as i32,1,if e<=10{11}else if n<8{6}else{3},-INF,INF,false).1.unwrap()};
 format!("[{}, {}]",q/n,q%n)
}
