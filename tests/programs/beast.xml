<!-- A Jinja template: a binary model with one ascertained partition for each charset. -->
<beast version="2.7" namespace="beast.base.evolution.alignment:beast.base.evolution.likelihood:beast.base.evolution.operator:beast.base.evolution.sitemodel:beast.base.evolution.substitutionmodel:beast.base.evolution.tree:beast.base.inference">
  <data id="matrix" dataType="binary">
    {% for taxon, states in sequences %}<sequence taxon="{{ taxon }}" value="{{ states }}"/>{% endfor %}
  </data>
  <tree id="tree" spec="ClusterTree" clusterType="upgma" taxa="@matrix"/>
  <siteModel id="sites" spec="SiteModel">
    <substModel spec="GeneralSubstitutionModel" rates="1.0 1.0">
      <frequencies spec="Frequencies" frequencies="0.5 0.5"/>
    </substModel>
  </siteModel>
  <run spec="MCMC" chainLength="20">
    <distribution id="likelihood" spec="CompoundDistribution">
      {% for name, range in partitions %}
      <distribution spec="TreeLikelihood" tree="@tree" siteModel="@sites">
        <data id="{{ name }}" spec="FilteredAlignment" data="@matrix" filter="{{ range }}"
              ascertained="true" excludefrom="0" excludeto="1"/>
      </distribution>
      {% endfor %}
    </distribution>
    <operator spec="ScaleOperator" tree="@tree" weight="1"/>
    <logger fileName="trace.log" logEvery="10"><log idref="likelihood"/></logger>
  </run>
</beast>
