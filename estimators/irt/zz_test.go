package irt
import ("testing";"fmt"
 "github.com/psyql/psyql/estimators/irt/internal/itemmodel"
 "github.com/psyql/psyql/estimators/irt/internal/scenario"
 "github.com/psyql/psyql/estimators/response"
 "github.com/psyql/psyql/estimators/work")
func TestZZ(t *testing.T){ for _,k:=range []Kind{TwoPL}{ for _,n:=range []int{60,10}{ for seed:=range 4{
 s:=scenario.Scenario{Model:itemmodel.Find(string(k)),Items:72000/(n/10*10),Persons:2400,Design:scenario.Vertical(30),Means:[]float64{0,.8,1.6,2.4,3.2,4}}
 _,d:=s.Draw(seed); o:=FitOptions{Models:Models{Binary:k},Reference:response.IntegerID(0)}; o.MaxIterations=150; if n%10==1 {o.Prior="none"; o.Tolerance=.03}
 m,err:=Fit(work.New(t.Context()),d.Data,o); if err!=nil{t.Fatal(err)}
 fmt.Print(k," ",n," it ",*m.Iterations); for _,g:=range m.Population.Groups[1:]{fmt.Printf(" %.2f±%.2f(%.2f)",g.Mean,*g.SEMean,g.SD)}; fmt.Println(m.Population.Groups[5].Flags)}}}}
func BenchmarkZZ(b *testing.B){ s:=scenario.Scenario{Model:itemmodel.TwoPL,Items:50000,Persons:12000,Design:scenario.AtRandom(83)}
 _,d:=s.Draw(1); j:=work.New(b.Context()); j.Threads=1; for b.Loop(){ m,_:=Fit(j,d.Data,FitOptions{SkipErrors:true}); b.ReportMetric(float64(*m.Iterations),"its")}}
